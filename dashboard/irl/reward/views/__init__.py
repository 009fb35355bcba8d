"""The Reward lab's layout, with a stage for each kind of world."""
