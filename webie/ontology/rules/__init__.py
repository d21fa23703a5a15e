"""Users' rules over tokens and annotations, in the manner of GATE's JAPE."""
