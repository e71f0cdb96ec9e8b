"""What the treatments and the policy are worth, measured out of sample."""
