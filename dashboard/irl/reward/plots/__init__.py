"""The Reward lab's figures, and the pictures that fill them."""
