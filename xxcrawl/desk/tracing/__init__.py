"""Learning from a browser: record its requests, trace each file back to a row, and write the way down as a profile."""
