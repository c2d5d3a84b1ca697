# Writes cuts.csv and lives.csv, which are simulated, and from_r.json: for each case, wearcast's options and what R gets.
# Run it in this folder. It needs survival, glmnet, nnet, statmod, sandwich, lmtest and jsonlite.
suppressMessages(for (name in c("survival", "glmnet", "nnet", "statmod", "sandwich", "lmtest", "jsonlite"))
  library(name, character.only = TRUE))

set.seed(4)
n <- 600
tool <- rep(1:12, each = n / 12)
d <- data.frame(tool, x1 = runif(n, 1, 3) + tool / 20, x2 = rnorm(n, 50, 10), x3 = rnorm(n),
                mat = sample(c("brass", "iron", "steel"), n, TRUE), speed = sample(c(5, 10, 20), n, TRUE),
                w = runif(n, 0.5, 3), hours = runif(n, 1, 2), trials = sample(5:20, n, TRUE))
signal <- with(d, 0.5 * (x1 - 2) - 0.02 * (x2 - 50) + 0.4 * (mat == "iron") + rnorm(12, 0, 0.2)[tool])
d$y <- 10 + 3 * signal + rt(n, 4)
d$wear <- rgamma(n, 8, 8 / (4 + signal))
d$count <- rpois(n, 6 + 2 * signal)
d$broke <- rbinom(n, 1, plogis(2 * signal - 1))
d$share <- rbinom(n, d$trials, plogis(signal)) / d$trials
d$loss <- sapply(rpois(n, 2 + signal), function(events) sum(rgamma(events, 3, 2)))
life <- rweibull(n, 2, 100 * exp(signal))
retired <- runif(n, 20, 400)
d$life <- ifelse(seq_len(n) %% 100 == 0, 0, pmin(life, retired))
d$failed <- as.integer(life <= retired | d$life == 0)
d$stage <- c("new", "used", "worn")[findInterval(2 * signal + rlogis(n), c(0, 1.5)) + 1]
d$gappy <- ifelse(seq_len(n) %% 3 == 2, NA, exp(signal + rnorm(n, 0, 0.3)))
for (name in setdiff(names(Filter(is.double, d)), "share")) d[[name]] <- signif(d[[name]], 4)
write.csv(d, "cuts.csv", row.names = FALSE, quote = FALSE)
d <- read.csv("cuts.csv")

cases <- list()
add <- function(formula, options, expected, predictions = NULL, tolerance = 1e-6) {
  cases[[length(cases) + 1]] <<- list(
    formula = formula, options = strsplit(options, " +")[[1]], tolerance = tolerance, inspect = expected,
    predict = lapply(predictions, function(column) unname(head(column, 4))))
}

tests <- function(fit, degrees) {
  clustered <- vcovCL(fit, cluster = d$tool)
  # sandwich 3.0 leaves the weights out of the scale's scores, so these are survreg's own.
  if (inherits(fit, "survreg") && any(fit$weights != 1))
    clustered <- crossprod(rowsum(residuals(fit, "dfbeta", weighted = TRUE), d$tool)) * 12 / 11
  estimates <- c(coef(fit), if (inherits(fit, "survreg")) c("Log(scale)" = log(fit$scale)))
  ratio <- estimates / sqrt(diag(clustered))
  list(coefficients = as.list(coef(fit)), std_errors = as.list(setNames(sqrt(diag(vcov(fit))), names(ratio))),
       clustered_std_errors = as.list(setNames(sqrt(diag(clustered)), names(ratio))),
       p_values = as.list(2 * pt(-abs(ratio), degrees)),
       confidence_lower = as.list(estimates + qt(0.025, degrees) * sqrt(diag(clustered))),
       confidence_upper = as.list(estimates + qt(0.975, degrees) * sqrt(diag(clustered))))
}

linear <- function(formula, weight = "") {
  d$weights <- if (nzchar(weight)) d[[weight]] else 1
  fit <- lm(as.formula(formula), d, weights = weights)
  s <- summary(fit)
  expected <- c(tests(fit, fit$df.residual), list(deviance = deviance(fit), aic = AIC(fit), residual_std_error = s$sigma))
  if (!grepl("offset", formula))
    expected <- c(expected, list(r_squared = s$r.squared, adjusted_r_squared = s$adj.r.squared, f_statistic = s$fstatistic[[1]]))
  add(formula, paste("--model linear", if (nzchar(weight)) paste("--weight", weight)), expected, list(prediction = fitted(fit)))
}
linear("y ~ x1 + x2 + mat")
linear("y ~ x1 + x2 + mat + offset(2 * hours)", "w")
linear("y ~ x1 * mat - 1", "w")
linear("y ~ 0 + x1:mat + x2")
linear("y ~ x1 * relevel(factor(mat), ref = \"steel\")")
linear("y ~ (x1 + x2 + mat)^2 - x1:x2")
linear("y ~ mat * factor(speed) * x3")
linear("y ~ mat/x1 + x2 %in% factor(speed)")
linear("y ~ mat:factor(speed) - 1")
linear("log(wear) ~ log(x1) + sqrt(x2) + exp(x3/2) + abs(x3) + I(x1^2) + I((x2 - 50) * x3) + log10(hours)")
linear("I(y/hours) ~ poly(x2, 3) * mat + poly(x1, 2, raw = TRUE)")
linear("y ~ cut(x2, 4) + cut(x3, c(-Inf, -0.5, 0.25, Inf), right = FALSE) + I(x1 > 2):x2 + (mat == \"iron\")")
linear("y ~ ifelse(x3 > 0 & !(speed %in% c(5, 10)) | x2 <= 40, x1, -x1^-1.5) + pmax(x3, 0)")

tight <- glm.control(1e-15, 200)
generalised <- function(formula, family, options, weight = "") {
  d$weights <- if (nzchar(weight)) d[[weight]] else 1
  # The summary takes its weights from before the last step, so the fit is started again from its result.
  start <- NULL
  for (turn in 1:12) start <- coef(fit <- glm(as.formula(formula), family, d, weights = weights, start = start, control = tight))
  known <- family$family %in% c("binomial", "poisson")
  expected <- c(tests(fit, if (known) Inf else fit$df.residual), list(
    deviance = fit$deviance, null_deviance = fit$null.deviance, null_df = fit$df.null, residual_df = fit$df.residual,
    dispersion = summary(fit)$dispersion))
  if (is.finite(fit$aic)) expected$aic <- fit$aic
  add(formula, paste("--model glm", options, if (nzchar(weight)) paste("--weight", weight)), expected, list(prediction = fitted(fit)))
}
both_ways <- function(label, family, options, weight = "w", weighted_label = label) {
  generalised(paste(label, "~ x1 + x2 + mat"), family, options)
  generalised(paste(weighted_label, "~ x1 + x2 + mat + offset(log(hours)/50)"), family, options, weight)
}
for (link in c("identity", "log", "inverse")) both_ways("y", gaussian(link), paste("--link", link))
for (link in c("logit", "probit", "cloglog")) both_ways("broke", binomial(link), paste("--family binomial --link", link), "trials", "share")
for (link in c("log", "identity", "sqrt")) both_ways("count", poisson(link), paste("--family poisson --link", link))
for (link in c("inverse", "identity", "log")) both_ways("wear", Gamma(link), paste("--family gamma --link", link))
both_ways("loss", tweedie(1.5, 0), "--family tweedie --variance-power 1.5 --link-power 0")
both_ways("loss", tweedie(1.2, -0.2), "--family tweedie --variance-power 1.2")
both_ways("wear", tweedie(3, 0.5), "--family tweedie --variance-power 3 --link-power 0.5")
generalised("count ~ x1 + x2 - 1", poisson(), "--family poisson")
generalised("count ~ offset(log(hours))", poisson(), "--family poisson")
generalised("y > 11 ~ x1 * mat", binomial(), "--family binomial")

d$from <- ifelse(d$life == 0, NA, d$life)
d$to <- ifelse(d$life == 0, min(d$from, na.rm = TRUE), ifelse(d$failed == 1, d$life, NA))
for (distribution in c("weibull", "lognormal", "loglogistic")) {
  for (weighted in c(FALSE, TRUE)) {
    terms <- if (weighted) "x1 + x2 + mat + offset(log(hours))" else "x1 + x2 + mat"
    d$weights <- if (weighted) d$w else 1
    fit <- survreg(as.formula(paste("Surv(from, to, type = 'interval2') ~", terms)), d, weights = weights,
                   dist = distribution, control = survreg.control(rel.tolerance = 1e-14))
    lives <- function(p) exp(fit$linear.predictors + fit$scale * survreg.distributions[[survreg.distributions[[distribution]]$dist]]$quantile(p))
    add(paste("life ~", terms), paste("--model aft --event failed --distribution", distribution, if (weighted) "--weight w"),
        c(tests(fit, Inf), list(scale = fit$scale, log_likelihood = fit$loglik[2], aic = AIC(fit))),
        list(prediction = lives(0.5), quantile_0.05 = lives(0.05), quantile_0.9 = lives(0.9)))
  }
}

# Whole lives, one row for each tool, of which some were watched from mid-life and most were only inspected.
set.seed(5)
lives <- data.frame(feed = runif(150, 1, 3), mat = sample(c("brass", "steel"), 150, TRUE))
true_life <- with(lives, rweibull(150, 2, 200 * exp(0.3 * (mat == "steel") - 0.4 * feed)))
lives$life <- pmin(true_life, 170)
lives$failed <- as.integer(true_life < 170)
lives$entry <- ifelse(seq_len(150) %% 3 == 0, 0, runif(150) * pmin(lives$life, 60))
lives$found <- ifelse(seq_len(150) %% 4 == 0 | !lives$failed, lives$life, 25 * ceiling(lives$life / 25))
lives$last_good <- ifelse(lives$found == lives$life, NA, lives$found - 25)
for (name in names(Filter(is.double, lives))) lives[[name]] <- signif(lives[[name]], 5)
write.csv(lives, "lives.csv", row.names = FALSE, quote = FALSE, na = "")
add_lives <- function(...) {
  add(...)
  cases[[length(cases)]]$data <<- "lives.csv"
}
for (distribution in c("weibull", "lognormal", "loglogistic")) {
  options <- paste("--model aft --event failed --distribution", distribution)
  exactly <- survreg.control(rel.tolerance = 1e-14)
  inspected <- with(lives, Surv(ifelse(is.na(last_good), found, ifelse(last_good == 0, NA, last_good)),
                                ifelse(failed == 1, found, NA), type = "interval2"))
  fit <- survreg(inspected ~ feed + mat, lives, dist = distribution, control = exactly)
  ends <- function(p, sign) with(predict(fit, type = "uquantile", p = p, se.fit = TRUE), exp(fit + sign * qnorm(0.95) * se.fit))
  add_lives("found ~ feed + mat", paste(options, "--failed-after last_good"),
            list(coefficients = as.list(coef(fit)), scale = fit$scale, log_likelihood = fit$loglik[2],
                 std_errors = as.list(sqrt(diag(vcov(fit))))),
            list(prediction = ends(0.5, 0), confidence_lower = ends(0.5, -1), confidence_upper = ends(0.5, 1),
                 quantile_0.1 = ends(0.1, 0), quantile_0.1_lower = ends(0.1, -1)), 1e-5)

  # survreg takes no late entry, so this maximises the likelihood from its own distribution functions.
  loss <- function(theta) with(lives, {
    mean <- drop(model.matrix(fit) %*% theta[1:3])
    survival <- function(t) 1 - psurvreg(t, mean, exp(theta[4]), distribution)
    -sum(log(ifelse(failed == 1, dsurvreg(life, mean, exp(theta[4]), distribution), survival(life)) / survival(entry)))
  })
  best <- list(par = c(coef(fit), "Log(scale)" = log(fit$scale)))
  for (turn in 1:3) best <- optim(best$par, loss, method = "BFGS", hessian = TRUE, control = list(reltol = 1e-16, ndeps = rep(1e-4, 4)))
  add_lives("life ~ feed + mat", paste(options, "--entry-age entry"),
            list(coefficients = as.list(best$par[1:3]), scale = exp(best$par[[4]]), log_likelihood = -best$value,
                 std_errors = as.list(sqrt(diag(solve(best$hessian))))), tolerance = 1e-5)
}

terms <- "x1 + x2 + x3 + hours + mat"
x <- model.matrix(as.formula(paste("~", terms)), d)[, -1]
glmnet.control(epsnr = 1e-14, mxitnr = 500)
penalised <- function(label, family, options, lambda, alpha, weighted = FALSE, standardize = TRUE) {
  fit <- glmnet(x, d[[label]], family, weights = if (weighted) d$w, alpha = alpha, lambda = lambda * c(4, 2, 1),
                standardize = standardize, thresh = 1e-22, maxit = 1e7)
  last <- function(matrix) as.list(setNames(matrix[, 3], c("(Intercept)", colnames(x))))
  found <- coef(fit)
  add(paste(label, "~", terms),
      paste(options, "--reg-param", lambda, "--elastic-net-param", alpha, if (weighted) "--weight w", if (!standardize) "--standardization false"),
      list(coefficients = if (is.list(found)) lapply(found, last) else last(found)), tolerance = if (alpha > 0) 1e-5 else 1e-6)
}
for (alpha in c(0, 0.5, 1)) {
  penalised("y", "gaussian", "--model linear", 0.2, alpha)
  penalised("y", "gaussian", "--model linear", 0.1, alpha, weighted = TRUE, standardize = FALSE)
  penalised("y", "gaussian", "--model glm", 0.2, alpha)
  penalised("broke", "binomial", "--model logistic", 0.03, alpha, weighted = alpha == 0.5)
  penalised("stage", "multinomial", "--model logistic", 0.03, alpha, weighted = alpha == 0.5)
  penalised("count", "poisson", "--model glm --family poisson", 0.2, alpha)
  penalised("wear", Gamma("log"), "--model glm --family gamma --link log", 0.02, alpha)
}

for (family in c("gaussian", "binomial")) {
  label <- if (family == "gaussian") "y" else "broke"
  fit <- glmnet(x[, 1:4], d[[label]], family, alpha = 0, lambda = c(0.4, 0.2, 0.1), thresh = 1e-22, maxit = 1e7,
                lower.limits = c(0, 0, -Inf, -Inf), upper.limits = c(Inf, Inf, 0, Inf))
  add(paste(label, "~ x1 + x2 + x3 + hours"),
      paste("--model", if (family == "gaussian") "linear" else "logistic", "--reg-param 0.1 --monotone x1=+,x2=+,x3=-"),
      list(coefficients = as.list(coef(fit)[, 3])))
}

fit <- glm(broke ~ x1 + x2 + mat, binomial, d, control = tight)
add("broke ~ x1 + x2 + mat", "--model logistic", tests(fit, Inf), list(probability_1 = fitted(fit)))
d$z2 <- (d$x2 - 50) / 10
fit <- multinom(stage ~ x1 + z2 + mat, d, reltol = 1e-16, abstol = 0, maxit = 5000, trace = FALSE)
add("stage ~ x1 + x2 + mat", "--model logistic", list(deviance = deviance(fit), aic = AIC(fit)),
    setNames(as.list(as.data.frame(fitted(fit))), paste0("probability_", fit$lev)))

lines <- sapply(cases, toJSON, auto_unbox = TRUE, digits = I(11))
writeLines(c("[", paste0(lines, c(rep(",", length(lines) - 1), "")), "]"), "from_r.json")
