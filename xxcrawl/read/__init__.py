"""What values say of videos: files, titles, pictures, ids, and the standards that state them. Nothing here does I/O."""
