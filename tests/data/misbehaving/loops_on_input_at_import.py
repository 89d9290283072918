while True:
    try:
        qr_householder.size = int(input("Size? "))
        break
    except:
        print("Try again")
