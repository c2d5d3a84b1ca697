# Writes data/sensors.txt, which is simulated, and R's fits of it in data/expected.txt.
# Run it from this folder: Rscript make_expected.R. It needs survival and glmnet.
library(survival)
options(warn = 2) # a fit that does not converge must not be recorded
set.seed(1)
n <- 700
noise <- function() rnorm(n)
short <- function(x, digits = 5) signif(x, digits)

d <- data.frame(a = short(noise()), b = short(runif(n, 2, 9)), c = rbinom(n, 1, 0.3))
d$tiny <- short(1e-6 * noise())
d$huge <- short(1e9 * noise())
d$shifted <- 1e9 + round(64 * noise()) / 64 # exact in binary, so that every reader gets the same number
d$near_a <- short(d$a + 1e-4 * noise(), 8)
d$a_plus_b <- d$a + d$b

signal <- with(d, 0.5 * a - 0.2 * b + 0.7 * c + 3e5 * tiny + 2e-10 * huge + 0.3 * (shifted - 1e9))
d$y <- short(4 + signal + 0.3 * noise())
d$y_tiny <- d$y * 1e-30
d$y_huge <- d$y * 1e30
d$y_uneven <- short(1000 * d$a + 1e-3 * d$b + 1e-4 * noise(), 12)

life <- exp(4 + signal + 0.4 * log(rexp(n)))
retired <- exp(3.5 + noise())
d$life <- short(life)
d$life_uneven <- short(exp(1 + 2 * d$a + 1e-5 * d$b + 1e-4 * log(rexp(n))), 12)
d$always <- 1
d$time <- short(pmin(life, retired))
d$failed <- as.numeric(life <= retired)
d$time_tiny <- d$time * 1e-30
d$time_huge <- d$time * 1e30
d$time_zeros <- ifelse(d$time < 3, 0, d$time)

# Times from 0.01 to 1e6, 95% of them censored.
wide_life <- exp(14 + 3 * d$a + 1.5 * log(rexp(n)))
wide_retired <- 10^c(-2, 6, runif(n - 2, -2, 4.6))
d$time_wide <- short(pmin(wide_life, wide_retired))
d$failed_wide <- as.numeric(wide_life <= wide_retired)
message("censored: ", 1 - mean(d$failed_wide), ", times: ", toString(range(d$time_wide)))

write.table(d, "data/sensors.txt", quote = FALSE, row.names = FALSE)
d <- read.table("data/sensors.txt", header = TRUE)

# R takes a column with a mean of 1e9 and a spread of 1 for a constant, so it gets standardised ones.
standardised_fit <- function(features, fit) {
  x <- as.matrix(d[features])
  offset <- ifelse(features == "shifted", 1e9, 0)
  spread <- apply(x, 2, function(column) sqrt(mean((column - mean(column))^2)))
  found <- fit(scale(x, offset, spread))
  slopes <- found[1 + seq_along(features)] / spread
  slopes[is.na(slopes)] <- 0
  c(found[1] - sum(slopes * offset), slopes, found[-(1:(1 + length(features)))])
}

lines <- character()
record <- function(name, label, event, reg, features, fit) {
  values <- sprintf("%.15g", standardised_fit(features, fit))
  lines <<- c(lines, paste(c(name, label, event, reg, length(features), features, values), collapse = " "))
}

gaussian <- function(name, label, features, reg = 0) {
  record(name, label, "-", reg, features, function(x) {
    if (reg == 0) return(coef(lm(d[[label]] ~ x)))
    as.numeric(coef(glmnet::glmnet(x, d[[label]], alpha = 0, lambda = reg, thresh = 1e-28, maxit = 1e8)))
  })
}

aft <- function(name, label, event, features, reg = 0) {
  time <- d[[label]]
  failed <- d[[event]] == 1
  used <- failed | time > 0
  lower <- ifelse(time > 0, time, NA)
  upper <- ifelse(failed, pmax(time, min(time[time > 0])), NA)
  lives <- if (all(time > 0)) Surv(time, failed) else Surv(lower, upper, type = "interval2")
  control <- survreg.control(maxiter = 500, rel.tolerance = 1e-12, toler.chol = 1e-13)
  record(name, label, event, reg, features, function(x) {
    fit <- if (reg == 0) {
      # Its own start fails when the scale is tiny.
      start <- if (all(failed)) lm(log(time) ~ x)
      init <- if (all(failed)) c(coef(start), log(sigma(start)))
      survreg(lives ~ x, subset = used, init = init, control = control)
    } else {
      survreg(lives ~ ridge(x, theta = n * reg, scale = FALSE), control = control)
    }
    c(coef(fit), fit$scale)
  })
}

plain <- c("a", "b", "c")
scaled <- c(plain, "tiny", "huge", "shifted")
correlated <- c(scaled, "near_a")
dependent <- c(plain, "a_plus_b")

gaussian("plain", "y", plain)
gaussian("scales_and_offsets", "y", scaled)
gaussian("correlated", "y", correlated)
gaussian("dependent", "y", dependent)
gaussian("tiny_labels", "y_tiny", scaled)
gaussian("huge_labels", "y_huge", scaled)
gaussian("small_coefficient", "y_uneven", c("a", "b"))
gaussian("ridge", "y", scaled, reg = 0.3)
gaussian("ridge_dependent", "y", dependent, reg = 0.05)

aft("uncensored", "life", "always", plain)
aft("uncensored_correlated", "life", "always", correlated)
aft("censored", "time", "failed", plain)
aft("scales_and_offsets", "time", "failed", scaled)
aft("correlated", "time", "failed", correlated)
aft("tiny_times", "time_tiny", "failed", scaled)
aft("huge_times", "time_huge", "failed", scaled)
aft("small_coefficient", "life_uneven", "always", c("a", "b"))
aft("times_of_zero", "time_zeros", "failed", scaled)
aft("wide_and_censored", "time_wide", "failed_wide", plain)
aft("ridge", "time", "failed", scaled, reg = 0.3)
aft("ridge_dependent", "time", "failed", dependent, reg = 0.05)

writeLines(c("name label event reg-param count features... intercept coefficients... [scale]", lines),
           "data/expected.txt")
