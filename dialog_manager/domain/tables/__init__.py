"""Where rows are read from: spreadsheets, JSON and SQL databases."""
