"""The document services behind one interface, and the HTTP that they share."""
