"""The parts that run in the browser: small JavaScript files beside their Python."""
