package dev.recordferry.masking;

class PostgresMaskingTest extends MaskingContract {}
