"""From past decisions and outcomes to stored fits."""
