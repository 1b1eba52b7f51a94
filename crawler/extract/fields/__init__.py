"""Named, typed values, read from the whole of a page. A value that is not sure is null, with a reason."""
