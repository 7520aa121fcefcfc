"""Icons, translations and generated samples."""
