"""What has been made from a patient's scans outside their studies, and taking it back."""
