"""The Kernel lab's layout, with a stage for one input and a stage for two."""
