"""The lab timing itself."""
