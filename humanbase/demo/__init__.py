"""What the guided tour shows. Every figure in it comes from the record of a throwaway study."""
