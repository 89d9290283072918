"""The whole class's grades, as a table with totals and as spreadsheets."""
