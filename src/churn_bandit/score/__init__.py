"""From today's features and a stored fit to risk, value and posteriors."""
