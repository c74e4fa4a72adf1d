"""The call behind each feature, with its set-up."""
