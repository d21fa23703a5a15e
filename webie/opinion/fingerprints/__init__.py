"""Finding the copies of a text as it is indexed. `webie.opinion.reposts` reports them."""
