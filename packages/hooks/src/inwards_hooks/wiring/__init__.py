"""Put Inwards into an agent's settings, take it out again, and see that it works."""
