"""Text as a table: `rows` cuts it up, and a `table` is made of `column`s of `cells`."""
