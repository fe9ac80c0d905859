"""One module per service. A module's name is its `kind`, and it defines one `Provider`."""
