"""Users' files: `forms` turns a file into rows, and `columns` finds the wanted ones in them."""
