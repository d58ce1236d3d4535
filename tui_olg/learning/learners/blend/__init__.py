"""`blend`: one family of experts, weighed trial by trial or on all the labels at once."""
