"""What runs only at the desk: the commands, their reports, the stand-in host and the demo. No bundle holds it."""
