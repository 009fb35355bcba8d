"""Users' files in the Reward lab. `interpreter.py` settles which kind a file is, and hands it to its reader."""
