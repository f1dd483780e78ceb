"""HTTP that every remote service shares."""
