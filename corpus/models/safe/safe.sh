# A safe that opens on left, left, right, pull. It has a fault: a pull does not always clear the dial.
dial=""
while read -r input; do
    case "$dial:$input" in
        LLR:pull) dial=""; echo open ;;
        LL:pull) echo locked ;;
        *:pull) dial=""; echo locked ;;
        L:left | LL:left) dial=LL; echo click ;;
        *:left) dial=L; echo click ;;
        LL:right) dial=LLR; echo click ;;
        *) dial=""; echo click ;;
    esac
done
