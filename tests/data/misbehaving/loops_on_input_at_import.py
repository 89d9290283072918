while True:
    try:
        size = int(input("Size? "))
        break
    except:
        print("Try again")
