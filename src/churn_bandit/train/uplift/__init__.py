"""What each treatment changes for each customer, with its uncertainty."""
