"""Results as text, tables, pictures and pages. Names that users gave always stay plain text."""
