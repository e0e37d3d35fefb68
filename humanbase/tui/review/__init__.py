"""The coordinator rules on web answers without seeing who gave them."""
