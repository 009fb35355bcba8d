"""The Kernel lab's figures, and the pictures that fill them."""
