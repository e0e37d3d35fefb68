"""What results and exports say about web attempts."""
