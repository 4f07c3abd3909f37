"""Training the pose estimator and the generic pose eigenspace."""
