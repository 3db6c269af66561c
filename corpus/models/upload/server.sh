# An upload service with room for two files. It prints a full stop each time that it has reacted.
room=2
while read -r input; do
    case "$input" in
        login) room=2; echo welcome ;;
        put) if [ "$room" -gt 0 ]; then room=$((room - 1)); echo stored; else echo no_space; fi ;;
        logout) echo bye ;;
    esac
    echo .
done
