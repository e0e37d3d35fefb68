"""What the guided tour shows. Every figure in it comes from runs made on the spot."""
