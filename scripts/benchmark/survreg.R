# Fits R's Weibull model to columns of raw doubles. Prints seconds, peak megabytes, the scale and the coefficients.
# Usage: Rscript survreg.R FILE NAME...
library(survival)

arguments <- commandArgs(trailingOnly = TRUE)
values <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
rows <- as.data.frame(matrix(values, ncol = length(arguments) - 1, dimnames = list(NULL, arguments[-1])))
rm(values)

seconds <- system.time(fit <- survreg(Surv(y, failed) ~ ., rows, dist = "weibull"))[["elapsed"]]
kibibytes <- as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
cat(sprintf("%.17g", c(seconds, kibibytes * 1024 / 1e6, fit$scale, coef(fit))), "\n")
