"""The fieldsex model: per sex, a multivariate normal over log measurements, with one covariance for both."""
