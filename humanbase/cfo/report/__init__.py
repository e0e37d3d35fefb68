"""What results and exports say about CFO runs."""
