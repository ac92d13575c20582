"""What a figure shows: order, slices, colours and geometry. Nothing here draws, or knows who will."""
