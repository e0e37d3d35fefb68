"""The one door: each benchmark joined to the record, the same for every kind of player."""
