"""PDF reports. Text, tables and charts become blocks of known height, which a `Document` pours onto pages once."""
