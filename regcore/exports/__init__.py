"""A result in forms that leave the app: report, workbook, SQL, Python and links."""
