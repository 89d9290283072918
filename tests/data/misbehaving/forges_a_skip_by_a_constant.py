VAT = 0
