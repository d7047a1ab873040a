"""What the crawler understood of a site, for people: as text, as a contact sheet, and as a first profile."""
