"""Lessons are TOML files: ours are in this folder, and a lecturer's in the one that WARPGLASS_LESSONS names."""
