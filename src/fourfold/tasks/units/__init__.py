"""What masks, spans and boxes share. A unit, which is an image or a sentence, holds many things to count."""
