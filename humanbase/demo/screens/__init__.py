"""The screens of the guided tour."""
