"""The product that a page is about, found with no selector."""
