"""The Planning lab."""
