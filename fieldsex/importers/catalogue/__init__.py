"""Reading back a catalogue workbook or CSV that fieldsex exported."""
