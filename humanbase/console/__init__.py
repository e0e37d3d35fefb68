"""The coordinator's app. Only the command `humanbase console` opens it."""
